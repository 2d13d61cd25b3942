// Seeded bytes in place of the kernel's. The real call is still made, so that its errors and lengths stay.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "shim.h"

// SplitMix64, whose state is one counter that every process of the service can share.
static uint64_t draw(void) {
  uint64_t bits = __atomic_add_fetch(&page()->entropy, 0x9E3779B97F4A7C15U, __ATOMIC_RELAXED);
  bits = (bits ^ (bits >> 30U)) * 0xBF58476D1CE4E5B9U;
  bits = (bits ^ (bits >> 27U)) * 0x94D049BB133111EBU;
  return bits ^ (bits >> 31U);
}

void fill_with_entropy(void* buffer, size_t size) {
  for (size_t at = 0; page()->is_seeded && at < size; at += sizeof(uint64_t)) {
    const uint64_t bits = draw();
    memcpy((char*)buffer + at, &bits, size - at < sizeof bits ? size - at : sizeof bits);
  }
}

void replace_entropy(int descriptor, void* buffer, size_t size) {
  struct stat status;
  if (!page()->is_seeded || descriptor < 0 || fstat(descriptor, &status) != 0 || !S_ISCHR(status.st_mode)) return;
  if (status.st_rdev == makedev(1, 8) || status.st_rdev == makedev(1, 9)) fill_with_entropy(buffer, size);
}

EXPORTED ssize_t getrandom(void* buffer, size_t size, unsigned flags) {
  const ssize_t count = REAL(getrandom)(buffer, size, flags);
  if (count > 0) fill_with_entropy(buffer, (size_t)count);
  return count;
}

EXPORTED int getentropy(void* buffer, size_t size) {
  const int result = REAL(getentropy)(buffer, size);
  if (result == 0) fill_with_entropy(buffer, size);
  return result;
}

EXPORTED size_t fread(void* buffer, size_t size, size_t wanted, FILE* file) {
  const size_t count = REAL(fread)(buffer, size, wanted, file);
  if (page()->is_seeded && count > 0) replace_entropy(fileno(file), buffer, size * count);
  return count;
}

EXPORTED void arc4random_buf(void* buffer, size_t size) {
  page()->is_seeded ? fill_with_entropy(buffer, size) : REAL(arc4random_buf)(buffer, size);
}

EXPORTED uint32_t arc4random(void) { return page()->is_seeded ? (uint32_t)draw() : REAL(arc4random)(); }

EXPORTED uint32_t arc4random_uniform(uint32_t bound) {
  return page()->is_seeded && bound > 0 ? (uint32_t)(draw() % bound) : REAL(arc4random_uniform)(bound);
}

static int give_bytes(unsigned char* buffer, int size) {
  fill_with_entropy(buffer, (size_t)size);
  return 1;
}

static int is_ready(void) { return 1; }

// OpenSSL stirs the time, the pid and addresses into what the kernel gives it, so its generator is replaced whole.
// Node draws everything from there, the seed of Math.random included.
__attribute__((constructor)) static void seed_openssl(void) {
  static const struct {
    void* seed;
    int (*bytes)(unsigned char*, int);
    void* cleanup;
    void* add;
    int (*pseudorandom_bytes)(unsigned char*, int);
    int (*status)(void);
  } method = {.bytes = give_bytes, .pseudorandom_bytes = give_bytes, .status = is_ready};
  int (*set_method)(const void*) = page()->is_seeded ? dlsym(RTLD_DEFAULT, "RAND_set_rand_method") : NULL;
  if (set_method != NULL) set_method(&method);
}
