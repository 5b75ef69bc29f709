# samply's, which it gets from framehop. It starts no server and no browser.
# needs samply
samply import perf.data --save-only -o profile
