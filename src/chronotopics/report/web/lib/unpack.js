// The reverse of report/packing.py.
function fromBase64(text) {
  if (Uint8Array.fromBase64) return Uint8Array.fromBase64(text);
  const characters = atob(text);
  const bytes = new Uint8Array(characters.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = characters.charCodeAt(i);
  return bytes;
}

// An array's `row(i)` counts over all of its axes but the last.
function floats(planes, width) {
  const count = planes.length / 4;
  const bytes = new Uint8Array(planes.length);
  for (let plane = 0; plane < 4; plane++) {
    for (let i = 0; i < count; i++) bytes[4 * i + plane] = planes[plane * count + i];
  }
  const values = new Float32Array(bytes.buffer);
  return { values, row: (i) => values.subarray(i * width, (i + 1) * width) };
}

/** These are the large arrays, so a row is put together only when it is asked for. */
function integers(planes, width) {
  const row = (i) => {
    const values = new Int16Array(width);
    for (let column = 0, at = i * width; column < width; column++, at++) {
      const code = planes[at] | (planes[planes.length / 2 + at] << 8);
      values[column] = (code >> 1) ^ -(code & 1);
    }
    return values;
  };
  return { row };
}

async function unpackOne({ packed, shape, data }) {
  const inflated = new Response(new Response(fromBase64(data)).body.pipeThrough(new DecompressionStream("deflate")));
  if (packed === "json") return inflated.json();
  const planes = new Uint8Array(await inflated.arrayBuffer());
  return { shape, ...{ float32: floats, int16: integers }[packed](planes, shape.at(-1)) };
}

/** Replace everything packed among nested objects. Lists are not searched. */
export async function unpack(value) {
  if (value === null || typeof value !== "object" || Array.isArray(value)) return value;
  if (value.packed) return unpackOne(value);
  const entries = Object.entries(value).map(async ([key, item]) => [key, await unpack(item)]);
  return Object.fromEntries(await Promise.all(entries));
}

/** One row of `pack_paths`: a probability at each knot. */
export function unpackPath({ codes, common, step, least }, row) {
  const shared = common?.row(Math.floor(row / codes.shape[1]));
  let level = 0;
  return Float64Array.from(codes.row(row), (difference, knot) => {
    level += difference + (shared?.[knot] ?? 0);
    return level ? least * Math.exp(level * step) : 0;
  });
}
