// Encodes a generated picture as PNG and JPEG, then decodes and resizes it. The argument is how often.
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_RESIZE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#include "text.h"

#include <stb/stb_image.h>
#include <stb/stb_image_resize.h>
#include <stb/stb_image_write.h>

enum { Width = 640, Height = 480, Channels = 3, Size = Width * Height * Channels };

struct File {
  unsigned char bytes[2 * Size];
  int size;
};

static void append(void *context, void *bytes, int size) {
  struct File *file = context;
  memcpy(file->bytes + file->size, bytes, size);
  file->size += size;
}

int main(int argc, char **argv) {
  static unsigned char picture[Size], resized[Size];
  static struct File files[2];
  uint32_t state = 1;
  for (int at = 0; at < Size; ++at) {
    const int x = at / Channels % Width, y = at / Channels / Width;
    picture[at] = (x * x + y * y * (1 + at % Channels)) / 512 + ((x ^ y) & 32) + nextRandom(&state) % 6;
  }
  stbi_write_png_to_func(append, &files[0], Width, Height, Channels, picture, 0);
  stbi_write_jpg_to_func(append, &files[1], Width, Height, Channels, picture, 85);
  for (int round = 0, rounds = argc > 1 ? atoi(argv[1]) : 1; round < 2 * rounds; ++round) {
    const struct File *file = &files[round % 2];
    int width, height;
    unsigned char *decoded = stbi_load_from_memory(file->bytes, file->size, &width, &height, NULL, Channels);
    const int newWidth = 200 + round % 7 * 30, newHeight = 150 + round % 5 * 40;
    if (!decoded || !stbir_resize_uint8(decoded, width, height, 0, resized, newWidth, newHeight, 0, Channels))
      return 1;
    printf("%d bytes: %08x %08x\n", file->size, hashBytes(decoded, Size / 4),
           hashBytes(resized, (size_t)newWidth * newHeight));
    stbi_image_free(decoded);
  }
  return 0;
}
