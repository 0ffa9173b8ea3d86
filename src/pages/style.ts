/** The look of all three pages. Each colour of text has a contrast of 4.5 or more on each ground. */
export const STYLE = `
:root {
  color-scheme: light dark;
  --ground: #faf9f6; --card: #fff; --soft: #f0eee8; --line: #dcd9d0; --edge: #85827a;
  --ink: #1d1c1a; --faint: #5c5a54; --accent: #1f55b5;
  --good: #1c6b45; --good-ground: #e0f2e7; --bad: #a13a0b; --bad-ground: #fdebdd; --marked: #fbe9a9;
  --sans: -apple-system, "Segoe UI", Roboto, "Noto Sans", "Liberation Sans", sans-serif;
  --serif: Charter, Georgia, "Noto Serif", "Liberation Serif", serif;
  --mono: ui-monospace, Menlo, Consolas, "Liberation Mono", monospace;
}
@media (prefers-color-scheme: dark) {
  :root {
    --ground: #16171a; --card: #1e2024; --soft: #292b31; --line: #383b42; --edge: #7d818b;
    --ink: #ecebe7; --faint: #aeb0b6; --accent: #93b8ff;
    --good: #86d8a9; --good-ground: #1b3327; --bad: #ffb088; --bad-ground: #3d2619; --marked: #54461a;
  }
}
* { box-sizing: border-box; }
[hidden] { display: none !important; }
body { max-width: 66rem; margin: 0 auto; padding: 1.25rem 1rem 3rem; background: var(--ground); color: var(--ink); font: 1rem/1.5 var(--sans); overflow-wrap: break-word; }
header { display: flex; flex-wrap: wrap; align-items: baseline; gap: 0 1rem; margin-bottom: 1.25rem; }
h1 { margin: 0; font: 700 1.75rem/1.3 var(--serif); }
header nav { display: flex; flex-wrap: wrap; gap: 0 1rem; margin-left: auto; }
h2 { margin: 2.25rem 0 0.5rem; font: 700 1.4rem/1.3 var(--serif); }
h3 { margin: 1.5rem 0 0.4rem; font-size: 1rem; }
p { margin: 0.5rem 0; }
a { color: var(--accent); text-underline-offset: 0.15em; }
:focus-visible { outline: 2px solid var(--accent); outline-offset: 2px; }
code, pre { font: 0.8125rem/1.5 var(--mono); overflow-wrap: anywhere; }
pre { margin: 0.5rem 0; padding: 0.6rem 0.8rem; border: 1px solid var(--line); border-radius: 6px; background: var(--card); white-space: pre-wrap; user-select: all; }
mark { padding: 0 0.15em; border-radius: 3px; background: var(--marked); color: var(--ink); }
summary { cursor: pointer; }
figure { margin: 0.5rem 0; }

.lead { font-size: 1.25rem; line-height: 1.4; }
.note { color: var(--faint); font-size: 0.875rem; font-weight: 400; }
.card { margin: 1rem 0; padding: 1rem 1.25rem; border: 1px solid var(--line); border-radius: 10px; background: var(--card); }
.card > :first-child { margin-top: 0; }
.warning { margin: 0.75rem 0; padding: 0.6rem 0.9rem; border-left: 4px solid var(--bad); border-radius: 0 6px 6px 0; background: var(--bad-ground); }
.flag { color: var(--bad); font-weight: 700; }

.scroll { margin: 0.5rem 0; overflow-x: auto; }
table { width: 100%; border-collapse: collapse; font-size: 0.9375rem; font-variant-numeric: tabular-nums; }
th, td { padding: 0.35rem 0 0.35rem 1rem; border-bottom: 1px solid var(--line); text-align: right; vertical-align: baseline; }
thead th { color: var(--faint); font-size: 0.8125rem; vertical-align: bottom; }
tr > :first-child { padding-left: 0; text-align: left; }
tbody th { font-weight: 400; }

meter { width: 5rem; height: 0.5rem; border-radius: 1rem; background: var(--line); appearance: none; vertical-align: 0.05em; }
meter::-webkit-meter-bar { height: 0.5rem; border: 0; border-radius: 1rem; background: var(--line); }
meter::-webkit-meter-optimum-value { border-radius: 1rem; background: var(--accent); }
meter::-moz-meter-bar { border-radius: 1rem; background: var(--accent); }

.uses { margin: 0.4rem 0; padding: 0; list-style: none; }
.uses li { display: flex; justify-content: space-between; align-items: baseline; gap: 0 1rem; padding: 0.3rem 0 0.3rem 0.8rem; border-left: 2px solid var(--line); }
.uses .note { flex: none; max-width: 30%; text-align: right; }
.excerpt { min-width: 0; font: 1.0625rem/1.4 var(--serif); }

@media (max-width: 40rem) {
  header nav { width: 100%; }
  .lead { font-size: 1.125rem; }
  .card { padding: 0.75rem; }
  .uses li { display: block; }
  .uses .note { display: inline-block; max-width: 100%; text-align: left; }
}
`;
