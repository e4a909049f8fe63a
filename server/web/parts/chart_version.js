// Charts are described as Chart.js 3 wants them. Older systems have version 2, in other words.

/** @typedef {{ink: string, line: string, font: string}} Theme */

/**
 * @param {any} scale
 * @param {Theme} theme
 */
function axisOfVersion2({ type, offset, title, min, max, ticks, grid }, { line }) {
  return {
    type: type ?? "linear",
    offset,
    scaleLabel: { display: Boolean(title), labelString: title?.text },
    ticks: { ...ticks, min, max },
    gridLines: { color: line, zeroLineColor: line, offsetGridLines: false, ...grid },
  };
}

/**
 * @param {any} config
 * @param {Theme} theme
 */
function configOfVersion2(config, theme) {
  const { scales, plugins: { legend }, interaction, maintainAspectRatio } = config.options;
  const options = {
    scales: { xAxes: [axisOfVersion2(scales.x, theme)], yAxes: [axisOfVersion2(scales.y, theme)] },
    elements: { line: { fill: false, tension: 0 } },
    legend,
    tooltips: { ...interaction },
    hover: { ...interaction, animationDuration: 0 },
    animation: { duration: 0 },
    maintainAspectRatio,
  };
  if (config.type === "bar") Object.assign(options.scales.yAxes[0].ticks, { beginAtZero: true });
  return { ...config, options };
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {any} config
 * @param {Theme} theme
 */
export function newChart(canvas, config, theme) {
  const { ink, line, font } = theme;
  if (Chart.defaults.global) {
    Object.assign(Chart.defaults.global, { defaultFontColor: ink, defaultFontFamily: font });
    // It watches its size through a style sheet that the page's security policy forbids.
    Chart.platform.disableCSSInjection = true;
    const chart = new Chart(canvas, configOfVersion2(config, theme));
    const frame = canvas.parentElement ?? canvas;
    new ResizeObserver(() => chart.canvas && chart.resize()).observe(frame);
    return chart;
  }
  Object.assign(Chart.defaults, { color: ink, borderColor: line });
  Chart.defaults.font.family = font;
  return new Chart(canvas, config);
}
