# Go's runtime/pprof.
# needs go
# version go env GOVERSION
# clock cpu 100 Hz
# measures bytes
./program profile
