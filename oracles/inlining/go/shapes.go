package main

// Code whose stacks have the shapes that profile builders get wrong. Ordinary
// workloads seldom have them.

var shapes = map[string]func(){
	"mark_as_leaf":           marksAsLeaves,
	"recursion":              recursion,
	"truncated":              truncated,
	"wrappers":               wrappers,
	"wrapper_recursion":      wrapperRecursion,
	"inlined_self_recursion": inlinedSelfRecursion,
	"line_directive":         twoFiles,
}

// observe takes note of probe's caller's stack, less its first skip frames.
var observe func(skip int)

var stackLimit = 64

//go:noinline
func probe(skip int) { observe(skip) }

func inner(skip int)  { probe(skip) }
func middle(skip int) { inner(skip) }
func outer(skip int)  { middle(skip) }

//go:noinline
func inlinedChain(skip int) { outer(skip) }

// Skipping into a group of inlined frames leaves an inline mark as the leaf, as
// a signal does when it lands on the mark's instruction.
func marksAsLeaves() {
	for skip := 3; skip >= 0; skip-- {
		inlinedChain(skip)
	}
}

func descend(depth, skip int) { recurse(depth-1, skip) }

//go:noinline
func recurse(depth, skip int) {
	if depth == 0 {
		middle(skip)
		return
	}
	descend(depth, skip)
}

func recursion() {
	for depth := 0; depth < 4; depth++ {
		for skip := 0; skip < 5; skip++ {
			recurse(depth, skip)
		}
	}
}

func truncated() {
	whole := stackLimit
	for stackLimit = 1; stackLimit < 10; stackLimit++ {
		recurse(2, 0)
	}
	stackLimit = whole
}

type walker interface{ Walk() }

type leaf struct{ skip int }

func (l leaf) Walk() { inner(l.skip) }

type embedding struct {
	_ int
	leaf
}

//go:noinline
func walk(w walker) { w.Walk() }

//go:noinline
func call(f func()) { f() }

//go:noinline
func deferred(skip int) {
	defer middle(skip)
}

func wrappers() {
	for skip := 0; skip < 2; skip++ {
		walk(&leaf{skip})
		walk(&embedding{leaf: leaf{skip}})
		call(leaf{skip}.Walk)
		deferred(skip)
	}
}

// Called by interface, Walk and visit are inlined into a wrapper that stacks
// leave out, so one physical frame's PCs are followed at once by the next's.
type link struct{ next walker }

func (l link) Walk()  { l.visit() }
func (l link) visit() { l.next.Walk() }

func chain(depth int) walker {
	var head walker = &leaf{}
	for ; depth > 0; depth-- {
		head = &link{head}
	}
	return head
}

func wrapperRecursion() {
	for _, depth := range []int{5, 1, 2} {
		walk(chain(depth))
	}
}

// Only a function with no other call is small enough to be inlined into itself,
// so this one ends in a fault, and the probe is in the handler.
func countDown(depth int, cell *int) {
	if depth == 0 {
		*cell = 0
		return
	}
	countDown(depth-1, cell)
}

//go:noinline
func faultAtDepth(depth int, cell *int) {
	defer func() {
		probe(0)
		recover()
	}()
	countDown(depth, cell)
}

func inlinedSelfRecursion() {
	for depth := 0; depth < 5; depth++ {
		faultAtDepth(depth, nil)
	}
}

// Keep this last: the directives hold to the end of the file.
//
//go:noinline
func twoFiles() {
//line first.y:10
	probe(0)
//line second.y:20
	probe(0)
}
