// The sea and the borders, drawn over a map's colours. A canvas, since there are thousands.

import { useLayoutEffect, useRef } from "preact/hooks";

const LEAST_LEAF_PX = 4; // the borders of smaller leaves would only blur the colours

export function Borders({ sheet, screen, plain }) {
  const ref = useRef();
  useLayoutEffect(() => {
    const { width, height, scale, box } = screen;
    const canvas = Object.assign(ref.current, {
      width: width * devicePixelRatio,
      height: height * devicePixelRatio,
    });
    const pen = canvas.getContext("2d");
    pen.scale(scale * devicePixelRatio, scale * devicePixelRatio);
    pen.translate(-box[0], -box[1]);
    pen.lineJoin = "round";
    const stroke = (path, colour, pixels) => {
      Object.assign(pen, { strokeStyle: colour, lineWidth: pixels / scale }).stroke(path);
    };
    const sea = new Path2D(sheet.land());
    sea.rect(...box);
    Object.assign(pen, { fillStyle: "#fff" }).fill(sea, "evenodd");
    const thin = width < 480 ? 0.7 : 1;
    if ((!plain || sheet.leafCount < 200) && sheet.leafWidth * scale > LEAST_LEAF_PX) {
      stroke(
        sheet.leafBorders(),
        sheet.leafCount < 1000 || sheet.leafWidth * scale > 60 ? "#a4acba90" : "#ffffff90",
        0.7 * thin,
      );
    }
    stroke(sheet.areaBorders(), plain ? "#b5bcc8" : "#7e889aa8", 0.8 * thin);
    stroke(sheet.land(), plain ? "#c3c9d4" : "#a4acba", 0.7 * thin);
  }, [sheet, plain, screen.width, ...screen.box]);
  return <canvas ref={ref} />;
}
