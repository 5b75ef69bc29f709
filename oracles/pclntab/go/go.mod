module plumbline/pclntab

go 1.17
