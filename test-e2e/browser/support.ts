import { existsSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { LocalDeployment, type LocalOptions } from '@cinnabar/topology';
import { type Browser, chromium, type Locator, type Page } from 'playwright-core';
import { afterAll, expect, onTestFinished } from 'vitest';
import { launchDashboard } from '../support/dashboard.ts';
import type { Implementation } from '../support/executables.ts';
import { type Argument, eventually, executable } from '../support/index.ts';

function findChromium(): string {
  const onPath = (process.env.PATH ?? '').split(delimiter).map((folder) => join(folder, 'chromium'));
  const path = process.env.CHROMIUM ?? onPath.find((candidate) => existsSync(candidate));
  if (path === undefined) throw new Error('Install chromium, or set CHROMIUM to the path of Chrome or Chromium');
  return path;
}

export async function launchBrowserForFile(): Promise<Browser> {
  const browser = await chromium.launch({ executablePath: findChromium(), args: ['--disable-gpu'] });
  afterAll(() => browser.close());
  return browser;
}

export async function startDeployment(kind: LocalOptions['kind'], implementation: Implementation) {
  const local = await LocalDeployment.start({ kind, bin: dirname(executable(implementation)) });
  onTestFinished(() => local.stop());
  return local;
}

/** Starts a dashboard and logs in by its link. A script error, or a request to another origin, fails the test. */
export async function openDashboard(browser: Browser, args: readonly Argument[]) {
  const dashboard = await launchDashboard(args);
  const page = await browser.newPage();
  const faults: string[] = [];
  page.on('pageerror', (error) => faults.push(error.message));
  page.on('console', (message) => message.text().includes('Content Security Policy') && faults.push(message.text()));
  page.on('request', (request) => request.url().includes(dashboard.url) || faults.push(request.url()));
  onTestFinished(async () => {
    await page.close();
    expect(faults).toEqual([]);
  });
  const link = await dashboard.newLink();
  await page.goto(link);
  await page.getByRole('heading', { name: 'Topology' }).waitFor();
  return { page, dashboard, link };
}

export function press(within: Page | Locator, name: string | RegExp): Promise<void> {
  return within.getByRole('button', { name, exact: true }).click();
}

/** Presses a button of the open dialog, and waits for that to close. */
export async function confirm(page: Page, name: string | RegExp): Promise<void> {
  await press(page.getByRole('dialog'), name);
  await page.locator('dialog').waitFor({ state: 'detached' });
}

export function expectText(within: Locator, text: string | RegExp): Promise<void> {
  return eventually(async () => expect(await within.textContent()).toMatch(text), 45_000);
}
