// Moving a word by dragging it: a mouse takes it anywhere, a finger by its grip, so that the page still scrolls.
const LEAST_PIXELS = 8;

export function allowDragging(board, drop) {
  const list = board.lists.target;
  // Left to the browser, a quick drag becomes a fling, and the next tap is spent on stopping it.
  const keepGesture = (touch) => {
    if (touch.target.closest(".grip")) touch.preventDefault();
  };
  list.addEventListener("touchmove", keepGesture, { passive: false });
  list.addEventListener("pointerdown", (start) => {
    const button = start.target.closest(".word");
    const canDrag = start.pointerType === "mouse" || start.target.closest(".grip");
    if (!button || start.button || !canDrag) return;
    const rows = [...list.children];
    const from = rows.indexOf(button.parentNode);
    const boxes = rows.map((row) => row.getBoundingClientRect());
    const middles = boxes.map((box) => box.top + box.height / 2 + scrollY);
    const step = boxes[from].height + parseFloat(getComputedStyle(list).rowGap);
    const listening = new AbortController();
    let to = null;

    function follow({ pageY }) {
      const distance = pageY - start.pageY;
      if (to === null && Math.abs(distance) < LEAST_PIXELS) return;
      const gaps = middles.map((middle) => Math.abs(middle - middles[from] - distance));
      to = gaps.indexOf(Math.min(...gaps));
      rows[from].classList.add("dragged");
      rows.forEach((row, place) => {
        let shift = 0;
        if (place === from) shift = distance;
        else if (from < place && place <= to) shift = -step;
        else if (to <= place && place < from) shift = step;
        row.style.translate = `0 ${shift}px`;
      });
      board.drawLines();
    }

    function release({ type }) {
      listening.abort();
      if (to === null) return;
      for (const row of rows) row.style.translate = "";
      rows[from].classList.remove("dragged");
      board.drawLines();
      // The click that ends a mouse's drag selects nothing. A finger's has none, and its next tap must count.
      if (start.pointerType === "mouse") {
        const swallow = (click) => click.stopPropagation();
        addEventListener("click", swallow, { capture: true, once: true });
        setTimeout(() => removeEventListener("click", swallow, true));
      }
      if (type === "pointerup" && to !== from) drop(Number(button.dataset.word), to);
    }

    addEventListener("pointermove", follow, listening);
    for (const type of ["pointerup", "pointercancel"]) addEventListener(type, release, listening);
  });
}
