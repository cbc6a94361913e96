// A page's events, from the batches in which they are sent and kept.

// Every event once, in the order of the clock, as `merged` in surveys/events.py gives them.
export function merged(batches) {
  const sittings = new Map();
  for (const { sitting, start, events } of batches) {
    if (!sittings.has(sitting)) sittings.set(sitting, []);
    const known = sittings.get(sitting);
    events.forEach((event, place) => (known[start + place] = event));
  }
  // A batch that never arrived leaves holes.
  const inOrder = [...sittings.values()].map((events) => events.filter(Boolean)).filter((events) => events.length);
  const began = ([[milliseconds]]) => milliseconds;
  inOrder.sort((one, other) => began(one) - began(other));
  const numbered = inOrder.flatMap((events, index) =>
    events.map(([milliseconds, kind, detail]) => ({ milliseconds, kind, detail, sitting: index + 1 })),
  );
  return numbered.sort((one, other) => one.milliseconds - other.milliseconds);
}
