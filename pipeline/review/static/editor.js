// The text boxes: their height, their icons, and the buttons that act on a table's cell.
import { all, one } from "./dom.js";

let lastBox = one("[data-takes-icons]");
document.addEventListener("focusin", ({ target }) => {
  if (target.matches("[data-takes-icons]")) lastBox = target;
  const cell = target.closest("[data-cell]");
  if (!cell) return;
  for (const each of all("[data-cell]")) each.classList.toggle("chosen", each === cell);
  for (const button of all("[data-on-cell]")) {
    button.value = `${button.dataset.onCell}:${cell.dataset.cell}`;
    button.disabled = button.dataset.onCell === "split" && cell.colSpan * cell.rowSpan === 1;
  }
});

for (const button of all("[data-icon]")) {
  button.addEventListener("click", () => {
    // An icon that stands alone, such as an empty die, gives way to the new one.
    if (/^\[\[[\w-]+\]\]$/.test(lastBox.value)) lastBox.select();
    lastBox.setRangeText(`[[${button.dataset.icon}]]`, lastBox.selectionStart, lastBox.selectionEnd, "end");
    lastBox.dispatchEvent(new Event("input", { bubbles: true }));
    lastBox.focus();
  });
}

for (const box of all(".editor textarea")) {
  const fit = () => {
    box.style.height = "auto";
    box.style.height = `${box.scrollHeight + 2}px`;
  };
  box.addEventListener("input", fit);
  addEventListener("resize", fit);
  fit();
}
