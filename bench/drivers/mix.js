// Calls, objects, arrays, strings and regular expressions, for MuJS. The argument is how often.
var state = 1;
function random(limit) { state = (state * 1103 + 12345) % 1000003; return state % limit; }
function fibonacci(n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

function Tree(key) { this.key = key; this.left = this.right = null; }
Tree.prototype.insert = function (key) {
  var side = key < this.key ? "left" : "right";
  if (this[side]) this[side].insert(key); else this[side] = new Tree(key);
};
Tree.prototype.depth = function () {
  return 1 + Math.max(this.left ? this.left.depth() : 0, this.right ? this.right.depth() : 0);
};

function round() {
  var tree = new Tree(500), numbers = [], words = [], bits = 0, i;
  for (i = 0; i < 1000; i++) {
    numbers.push(random(1000));
    tree.insert(numbers[i]);
    words.push(numbers[i].toString(36) + "-" + i);
  }
  for (i = 0; i < 20000; i++) bits = (bits << 1 ^ i ^ bits >>> 7) & 0xffff;
  numbers.sort(function (a, b) { return a - b; });
  var text = words.join(" ").replace(/([a-z]+)-(\d*7)/g, "$2:$1");
  try { JSON.parse("[1, " + text); } catch (error) { bits++; }
  return fibonacci(18) + tree.depth() + bits + JSON.parse(JSON.stringify(numbers))[500] + text.split(":").length;
}

var digest = 0;
for (var left = Number(scriptArgs[0]); left > 0; left--) digest = (digest * 31 + round()) % 1000003;
print(digest);
