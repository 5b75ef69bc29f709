package main

// Code with each kind of frame. The stored vectors are of these functions.

var sink int

func größe(n int) int  { sink += n; return sink * 3 }
func middle(n int) int { return größe(n) + größe(sink) }
func outer(n int) int  { return middle(n) ^ 5 }

type value struct{ n int }

// Its pointer's method is a wrapper, into which this is inlined.
func (v value) Method() int { return outer(v.n) }

var viaInterface interface{ Method() int } = &value{}

//go:noinline
func shapes(n int) {
	for i := 0; i < n; i++ {
		defer größe(i)
	}
	sink = outer(n) + viaInterface.Method() + elsewhere(n)
}

//line generated.y:70000
func elsewhere(n int) int { return größe(n) }
