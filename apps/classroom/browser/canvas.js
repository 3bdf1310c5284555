// Paints the pictures that drawing/sketch.py describes. Python decides everything that is shown.
//
// The page asks for each frame. So frames cannot pile up behind a slow browser, and a model that
// nobody is watching does no work.

const FONT = '-apple-system, "Segoe UI", Roboto, "Noto Sans", "Liberation Sans", sans-serif';

const BRUSHES = {
  line(pen, { colour, width, dash, alpha, apart }, at) {
    Object.assign(pen, { strokeStyle: colour, lineWidth: width, globalAlpha: alpha, lineJoin: "round" });
    pen.setLineDash(dash);
    pen.beginPath();
    for (let k = 0; k < at.length; k += 2) {
      // Short paths are painted far faster than a long one that crosses itself.
      if (apart && k % 4 === 0) pen.stroke(), pen.beginPath();
      if (Number.isNaN(at[k + 1])) pen.stroke(), pen.beginPath();
      else pen.lineTo(at[k], at[k + 1]);
    }
    pen.stroke();
  },
  discs(pen, _, at) {
    for (let k = 0; k < at.length; k += 4) {
      pen.fillStyle = `#${at[k + 3].toString(16).padStart(6, "0")}`;
      pen.beginPath();
      pen.arc(at[k], at[k + 1], at[k + 2], 0, 2 * Math.PI);
      pen.fill();
    }
  },
  text(pen, { words, colour, size, weight, align, upright, halo }) {
    Object.assign(pen, { font: `${weight} ${size}px ${FONT}`, textAlign: align, textBaseline: "middle" });
    Object.assign(pen, { fillStyle: colour, strokeStyle: "#fff", lineWidth: 3, lineJoin: "round" });
    if (upright) pen.rotate(-Math.PI / 2);
    for (const [text, x, y] of words) halo && pen.strokeText(text, x, y), pen.fillText(text, x, y);
  },
};

function paint(canvas, marks, numbers) {
  const ratio = Math.min(devicePixelRatio, 2), pen = canvas.getContext("2d");
  const size = [canvas.clientWidth, canvas.clientHeight].map((side) => Math.round(side * ratio));
  if (canvas.width !== size[0] || canvas.height !== size[1]) [canvas.width, canvas.height] = size;
  pen.clearRect(0, 0, ...size);
  for (const mark of marks) {
    pen.save();
    pen.scale(ratio, ratio);
    BRUSHES[mark.brush](pen, mark, numbers.subarray(...(mark.span ?? [])));
    pen.restore();
  }
}

function render({ model, el }) {
  let due = 0, asked, frame, closed;
  model.on("change:revision", () => (due = 0));
  model.on("msg:custom", (text, [{ buffer, byteOffset, byteLength }]) => {
    frame = { ...JSON.parse(text), numbers: new Float32Array(buffer.slice(byteOffset, byteOffset + byteLength)) };
    if (due) due = performance.now() + 1000 * (frame.wait ?? Infinity);
  });
  requestAnimationFrame(function tick(now) {
    if (closed) return;
    requestAnimationFrame(tick);
    const canvases = [...(el.closest(".ng-root")?.querySelectorAll("canvas") ?? [])];
    const sizes = Object.fromEntries(canvases.map((c) => [c.dataset.picture, [c.clientWidth, c.clientHeight]]));
    if (canvases.length && (now >= due || JSON.stringify(sizes) !== asked)) {
      [asked, due] = [JSON.stringify(sizes), now + 5000]; // asked again if the answer is lost
      try { model.send(sizes); } catch {} // the connection closes a moment before the page does
    }
    if (!frame) return;
    const { caption, pictures, numbers } = frame;
    frame = null;
    // Painting waits until the request has left, so that Python works meanwhile.
    setTimeout(() => {
      el.textContent = caption;
      for (const c of canvases) if (pictures[c.dataset.picture]) paint(c, pictures[c.dataset.picture], numbers);
    });
  });
  return () => (closed = true);
}

export default { render };
