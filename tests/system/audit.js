// Runs in the page under test. Lists text below WCAG's AA contrast, controls without a name, and
// anything that makes the page scroll sideways.

const AA_CONTRAST = 4.5;
const pixel = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });

/** Of these colours, painted one over another. */
function luminance(colours) {
  for (const colour of colours) {
    pixel.fillStyle = colour;
    pixel.fillRect(0, 0, 1, 1);
  }
  const [red, green, blue] = [...pixel.getImageData(0, 0, 1, 1).data]
    .map((byte) => byte / 255)
    .map((level) => (level <= 0.04045 ? level / 12.92 : ((level + 0.055) / 1.055) ** 2.4));
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
}

const backgrounds = (element) =>
  (element ? [...backgrounds(element.parentElement), getComputedStyle(element).backgroundColor] : []);

function contrast(element) {
  const back = luminance(backgrounds(element));
  const text = luminance([getComputedStyle(element).color]);
  return (Math.max(back, text) + 0.05) / (Math.min(back, text) + 0.05);
}

const hasText = (element) => [...element.childNodes].some((node) => node.data?.trim());

const hasName = (element) => element.ariaLabel || element.labels?.length ||
  (element.matches("a, button") && element.textContent);

async function audit() {
  await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
  const shown = (selector) =>
    [...document.querySelectorAll(selector)].filter((element) => element.checkVisibility());
  const { scrollWidth, clientWidth } = document.documentElement;
  return [
    ...shown("body *")
      .filter((element) => hasText(element) && contrast(element) < AA_CONTRAST)
      .map((element) => `faint: ${element.outerHTML}`),
    ...shown("a, button, input, select, textarea, progress, canvas")
      .filter((element) => !hasName(element))
      .map((element) => `unnamed: ${element.outerHTML}`),
    ...scrollWidth > clientWidth ? [`${scrollWidth} pixels wide, not ${clientWidth}`] : [],
  ];
}
