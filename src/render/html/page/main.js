/** @file Starts the page, once all its records have been parsed. */
import { App } from "./app.js";
import { bindControls } from "./controls.js";
import { byId } from "./dom.js";
import { totalsOf } from "./overview.js";
import { readReport } from "./records.js";
import { addViews } from "./views.js";

async function start() {
  const report = readReport();
  await addViews(report);
  byId("totals").textContent = totalsOf(report);
  if (!report.isComplete)
    byId("damage").textContent = "This file is cut short: some methods are missing.";
  const app = new App(report);
  bindControls(app);
  addEventListener("hashchange", () => app.navigate());
  app.navigate();
}

start();
