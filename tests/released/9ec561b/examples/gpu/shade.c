// Draws a lit sphere in characters.
int puts(const char *);

enum { Width = 24, Height = 12 };

static float squareRoot(float square) {
  float root = __builtin_fmaf(square, 0.5F, 0.5F);
  for (int step = 0; step < 5; ++step)
    root = 0.5F * (root + square / root);
  return root;
}

__attribute__((noinline)) static int brightness(int column, int row) {
  const float x = (float)column * (2.0F / (Width - 1)) - 1.0F, y = 1.0F - (float)row * (2.0F / (Height - 1));
  const float depth = 1.0F - x * x - y * y;
  if (depth < 0.0F)
    return 0;
  const float light = __builtin_fmaf(-0.48F, x, y * 0.6F + squareRoot(depth) * 0.64F);
  return light < 0.0F ? 1 : (int)(light * 7.0F) + 1;
}

int main(void) {
  for (int row = 0; row < Height; ++row) {
    char line[Width + 1] = {0};
    for (int column = 0; column < Width; ++column)
      line[column] = " .:-=+*#@"[brightness(column, row)];
    puts(line);
  }
  return 0;
}
