/** `<chart-of data-chart="…">` draws itself whenever it enters the page, so live parts need no help. */

import {
  BarController,
  BarElement,
  CategoryScale,
  Chart,
  Legend,
  LinearScale,
  LineController,
  LineElement,
  LogarithmicScale,
  PointElement,
  Tooltip,
} from "chart.js";
import { configOf, type Spec } from "./config";

Chart.register(BarController, BarElement, LineController, LineElement, PointElement);
Chart.register(CategoryScale, LinearScale, LogarithmicScale, Legend, Tooltip);

class ChartOf extends HTMLElement {
  private chart?: Chart;

  connectedCallback() {
    const spec: Spec = JSON.parse(this.dataset.chart!);
    const canvas = document.createElement("canvas");
    canvas.role = "img";
    canvas.ariaLabel = spec.title;
    this.replaceChildren(canvas);
    Chart.defaults.font.family = getComputedStyle(this).fontFamily;
    this.chart = new Chart(canvas, configOf(spec));
  }

  disconnectedCallback() {
    this.chart?.destroy();
  }
}

customElements.define("chart-of", ChartOf);
