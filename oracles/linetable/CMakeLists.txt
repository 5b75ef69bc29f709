plumbline_add_oracle(linetable SOURCES encoder.cc generator.cc model.cc)
