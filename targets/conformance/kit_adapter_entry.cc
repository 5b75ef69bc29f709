#include "targets/conformance/kit.h"

int main() { return plumbline::targets::ServeUsersCode(); }
