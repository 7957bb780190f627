/* Clang 19 and later end each dynamically scheduled loop with a call that older runtimes lack,
   and that does nothing in newer ones. See "OpenMP on macOS" in docs/reference/platforms.md. */
__attribute__((visibility("hidden"))) void __kmpc_dispatch_deinit(void *place, int thread) {}
