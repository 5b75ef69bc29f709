//go:build large
// +build large

package main

// Much more code, with generic functions in newer releases.
import (
	"go/types"
	"net/http"
	_ "net/http/pprof"
)

var Kept = []interface{}{types.Eval, http.ListenAndServeTLS, http.Get}

func init() { sink = len(Kept) }
