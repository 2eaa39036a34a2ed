"""Prints functions that branch over more and more three-byte stores, forwards and then backwards."""

print('target triple = "x86_64-unknown-linux-gnu"')
for count in range(32, 48):
    stores = "  store volatile i8 1, ptr %p\n" * count
    print(f"""
define void @stretch{count}(ptr %p, i32 %x) {{
  %skips = icmp eq i32 %x, 0
  br i1 %skips, label %loop, label %once
once:
{stores}  br label %loop
loop:
{stores}  %next = load volatile i32, ptr %p
  %again = icmp eq i32 %next, 0
  br i1 %again, label %loop, label %done
done:
  ret void
}}""")
