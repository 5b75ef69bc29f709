module recorder

go 1.17
