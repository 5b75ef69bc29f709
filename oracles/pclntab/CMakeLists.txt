plumbline_add_oracle(pclntab SOURCES generator.cc linker.cc model.cc sections.cc)
