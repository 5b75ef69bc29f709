# Go's runtime/pprof.
# needs go
# version go env GOVERSION
./program profile
