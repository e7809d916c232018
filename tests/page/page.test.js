// Steps through pages of `bezzel trace --html` in headless Chromium.
// BEZZEL names the binary (default: the debug build) and CHROMIUM the browser (default: chromium on the PATH).
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { after, test } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const bezzel = resolve(process.env.BEZZEL ?? fileURLToPath(new URL("../../target/debug/bezzel", import.meta.url)));
const executablePath = process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
const folder = mkdtempSync(join(tmpdir(), "bezzel-page-"));
const browser = await chromium.launch({ executablePath });
after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

// Runs `check` on the page of a trace, which must neither log an error nor ask for another file.
function pageTest(name, trace, check) {
  test(name, async () => {
    execFileSync(bezzel, ["trace", ...trace.split(" "), "--html", "page.html"], { cwd: folder, stdio: "pipe" });
    const url = pathToFileURL(join(folder, "page.html")).href;
    const page = await browser.newPage();
    const faults = [];
    page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("request", (request) => request.url() !== url && faults.push(request.url()));
    await page.goto(url);
    await check(page);
    assert.deepEqual(faults, []);
    await page.close();
  });
}

// The board as it is drawn: a string for each row, with a dot for a blank.
const board = (page, rows, columns) =>
  page.$$eval("#board text", (texts, [rows, columns]) => {
    const SIDE = 36;
    const cells = Array.from({ length: rows }, () => Array(columns).fill("."));
    for (const text of texts) {
      const [r, c] = ["y", "x"].map((axis) => Math.floor(text.getAttribute(axis) / SIDE));
      cells[Math.min(r, rows - 1)][c] = text.textContent;
    }
    return cells.map((row) => row.join(""));
  }, [rows, columns]);
const queens = async (page) => (await board(page, 6, 6)).map((row) => row.indexOf("♛") + 1).join("");
const text = (page, id) => page.textContent(`#${id}`);
const remaining = (page, row) => page.locator(".variable").nth(row - 1).locator(".left").allTextContents();

async function press(page, key, times = 1) {
  for (let i = 0; i < times; i++) await page.keyboard.press(key);
}

pageTest("6 queens go forward, fail and step back", "queens -p n=6 --propagation none", async (page) => {
  assert.equal(await queens(page), "000000");
  await page.click("#step");
  assert.equal(await queens(page), "100000");
  await press(page, "ArrowRight");
  assert.equal(await queens(page), "110000");
  assert.equal(await text(page, "details"), "fails columns");
  await press(page, "ArrowRight", 2);
  assert.equal(await queens(page), "130000");
  await page.click("#back");
  assert.equal(await queens(page), "120000");
  await page.fill("#slider", "23");
  assert.equal(await text(page, "headline"), "step back from q[5] = 4");
  assert.equal(await queens(page), "135200");
  await page.click("#solution");
  assert.equal(await queens(page), "246135");
  assert.match(await text(page, "levels"), /none.*171.*forward.*27.*full/);
  await press(page, "Home");
  assert.equal(await queens(page), "000000");
});

pageTest("domains shrink, and come back", "queens -p n=6 --propagation forward", async (page) => {
  await press(page, "ArrowRight");
  assert.deepEqual(await remaining(page, 3), ["2", "4", "5", "6"]);
  await press(page, "End");
  assert.deepEqual(await remaining(page, 3), ["6"]);
  await page.fill("#slider", "1");
  assert.equal((await remaining(page, 3)).length, 6);
});

pageTest("Langford 4 fills its row", "langford -p n=4 --propagation forward", async (page) => {
  const row = async () => (await board(page, 1, 8))[0];
  assert.equal(await row(), "........");
  await press(page, "ArrowRight");
  assert.equal(await row(), "1.1.....");
  await press(page, "ArrowRight");
  assert.equal(await row(), "121.2...");
  await page.selectOption("#speed", "60");
  await press(page, " ");
  await page.waitForSelector("[data-kind=solution]");
  assert.equal(await row(), "41312432");
  assert.equal(await text(page, "play"), "Play");
});

pageTest("playing can be paused", "queens -p n=6 --propagation none", async (page) => {
  await page.click("#play");
  await page.waitForFunction(() => document.getElementById("slider").value > 1);
  await page.click("#play");
  const position = await text(page, "position");
  await page.waitForTimeout(800);
  assert.equal(await text(page, "position"), position);
});

pageTest("a long search is cut, says so, and still answers", "queens -p n=20 --propagation none", async (page) => {
  assert.match(await page.innerText("#cut"), /first 5,000 steps/);
  await press(page, "End");
  await press(page, "ArrowLeft", 20);
  assert.equal(await text(page, "position"), "step 4,980 of 5,000");
  assert.match(await text(page, "levels"), /at least/);
});

const hostile = '</script><b>&"';
writeFileSync(
  join(folder, "hostile.toml"),
  `name = '${hostile}'\nabout = '<!--<script>'\n[vars]\nx = { index = "1..2", domain = ['${hostile}', '<img src=x>'] }
  [constraints]\n'${hostile}' = "all_different(x)"`,
);
pageTest("users' text stays text", "hostile.toml --propagation forward", async (page) => {
  await press(page, "ArrowRight");
  assert.equal(await text(page, "title"), hostile);
  assert.equal(await text(page, "about"), "<!--<script>");
  assert.equal(await text(page, "details"), `${hostile} removes ${hostile} from x[2]`);
  assert.deepEqual(await page.locator("#board text").allTextContents(), [hostile]);
  assert.equal(await page.locator("img").count(), 0);
});
