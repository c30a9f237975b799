/* A shared object that is no module. */
__attribute__((visibility("default"))) const int stranger = 1;
