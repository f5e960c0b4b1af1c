// Outlines and text areas, drawn on a scan. A shape is four corners, in percent of the picture.
import { all, element, one } from "./dom.js";

const SMALLEST = 2;
const KEY_STEP = 0.2;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const within = (value) => Math.round(Math.min(100, Math.max(0, value)) * 100) / 100;

function rectangle([x1, y1], [x2, y2]) {
  const [left, right, top, bottom] = [Math.min(x1, x2), Math.max(x1, x2), Math.min(y1, y2), Math.max(y1, y2)];
  return [[left, top], [right, top], [right, bottom], [left, bottom]];
}

export function startDrawing(board) {
  const isBox = board.dataset.drawing === "box";
  const input = one(`input[name=${board.dataset.drawing}]`);
  let shapes = isBox ? [] : JSON.parse(input.value);
  let chosen = shapes[0];
  let drag;

  const handles = [0, 1, 2, 3].map((corner) => {
    const handle = element("button", { type: "button", className: "handle" });
    handle.setAttribute("aria-label", `${board.dataset.corner} ${corner + 1}`);
    handle.addEventListener("keydown", (event) => {
      if (!ARROWS[event.key]) return;
      event.preventDefault();
      const step = KEY_STEP * (event.shiftKey ? 10 : 1);
      moveCorner(corner, chosen[corner].map((value, axis) => within(value + step * ARROWS[event.key][axis])), chosen[(corner + 2) % 4]);
      show();
    });
    return handle;
  });
  board.append(...handles);

  function show() {
    one("svg", board).replaceChildren(...shapes.map((shape) => {
      const polygon = document.createElementNS(one("svg", board).namespaceURI, "polygon");
      polygon.setAttribute("points", shape.join(" "));
      polygon.classList.toggle("chosen", shape === chosen);
      return Object.assign(polygon, { shape });
    }));
    handles.forEach((handle, corner) => {
      handle.hidden = !chosen;
      if (chosen) Object.assign(handle.style, { left: `${chosen[corner][0]}%`, top: `${chosen[corner][1]}%` });
    });
    input.value = isBox ? (chosen ? [chosen[0], chosen[2]].join() : "") : JSON.stringify(shapes);
  }

  function moveCorner(corner, point, opposite) {
    if (isBox) chosen.splice(0, 4, ...rectangle(opposite, point));
    else chosen[corner] = point;
  }

  function add(shape) {
    shapes = [...(isBox ? [] : shapes), (chosen = shape)];
  }

  function remove() {
    shapes = shapes.filter((shape) => shape !== chosen);
    chosen = undefined;
    show();
  }

  function pointOf({ clientX, clientY }) {
    const { left, top, width, height } = board.getBoundingClientRect();
    return [within((100 * (clientX - left)) / width), within((100 * (clientY - top)) / height)];
  }

  board.addEventListener("pointerdown", (event) => {
    const [start, corner] = [pointOf(event), handles.indexOf(event.target)];
    if (corner >= 0) {
      const opposite = chosen[(corner + 2) % 4];
      drag = (point) => moveCorner(corner, point, opposite);
    } else if (event.target.shape) {
      const before = structuredClone((chosen = event.target.shape));
      drag = (point) => before.forEach((own, index) => (chosen[index] = own.map((value, axis) => within(value + point[axis] - start[axis]))));
    } else {
      let drawn;
      drag = (point) => {
        if (!drawn && point.every((value, axis) => Math.abs(value - start[axis]) > SMALLEST)) add((drawn = []));
        drawn?.splice(0, 4, ...rectangle(start, point));
      };
    }
    board.setPointerCapture(event.pointerId);
    show();
  });
  board.addEventListener("pointermove", (event) => {
    if (!drag) return;
    drag(pointOf(event));
    show();
  });
  for (const type of ["pointerup", "pointercancel"]) board.addEventListener(type, () => (drag = undefined));
  document.addEventListener("keydown", (event) => event.key === "Delete" && remove());
  for (const button of all("[data-shape]")) {
    button.addEventListener("click", () => {
      if (button.dataset.shape === "remove") return remove();
      add(rectangle([30, 35], [70, 65]));
      show();
      handles[0].focus();
    });
  }
  show();
}
