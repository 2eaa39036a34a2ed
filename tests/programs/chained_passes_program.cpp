// C++ that needs no library headers, so that it compiles for every target: templates, inline functions, a
// constructor that runs before main and, where the target has them, virtual calls and exceptions.
extern "C" void report(long);

template <class T, int Count>
class Ring {
public:
  void push(T item) { items_[next_++ % Count] = item; }
  template <class Combine>
  [[gnu::noinline]] T fold(T total, Combine combine) const {
    for (const T &item : items_)
      total = combine(total, item);
    return total;
  }

private:
  T items_[Count] = {};
  unsigned next_ = 0;
};

struct Announcer {
  explicit Announcer(long number) : number(number) { report(number); }
  ~Announcer() { report(-number); }
  long number;
};
const Announcer atStart(1);

#ifdef __cpp_exceptions
struct Shape {
  virtual ~Shape() = default;
  virtual long area() const = 0;
};
struct Square final : Shape {
  long area() const override { return side < 0 ? throw side : side * side; }
  long side = 0;
};
Shape *makeSquare() { return new Square; }

long areaOrZero(const Shape &shape) {
  try {
    const Announcer scope(2);
    return shape.area();
  } catch (long side) {
    report(side);
  } catch (...) {
    throw;
  }
  return 0;
}
#endif

unsigned checksum(const unsigned short *words, int count) {
  const Announcer scope(count);
  Ring<unsigned, 12> ring;
  for (int index = 0; index < count; ++index)
    ring.push(words[index] / 7U);
  return ring.fold(0U, [](unsigned total, unsigned item) { return total * 31 + item; });
}
