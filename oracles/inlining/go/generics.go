//go:build go1.21
// +build go1.21

package main

func init() { shapes["generics"] = generics }

// All instances of a generic function print as one short name, "pass[...]".
func pass[T any](skip int) { probe(skip) }

//go:noinline
func nest[T, U any](depth, skip int) {
	if depth > 0 {
		nest[U, T](depth-1, skip)
		return
	}
	pass[T](skip)
	pass[U](skip)
}

func generics() {
	for skip := 0; skip < 2; skip++ {
		nest[int32, string](2, skip)
		nest[float64, *int](1, skip)
	}
}
