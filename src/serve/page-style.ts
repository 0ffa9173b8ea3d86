/** What the reader adds to the pages' common look. */
export const READER_STYLE = `
[data-pos] { --hue: var(--faint); --tint: var(--soft); }
[data-pos=NOUN] { --hue: #1f55b5; --tint: #e1ebfc; }
[data-pos=VERB] { --hue: #1c6b45; --tint: #dcf2e3; }
[data-pos=ADJ] { --hue: #85520a; --tint: #fcedc7; }
[data-pos=ADV] { --hue: #86399c; --tint: #f3e3f8; }
@media (prefers-color-scheme: dark) {
  [data-pos=NOUN] { --hue: #93b8ff; --tint: #22324f; }
  [data-pos=VERB] { --hue: #86d8a9; --tint: #1d3a2b; }
  [data-pos=ADJ] { --hue: #f0c570; --tint: #40341a; }
  [data-pos=ADV] { --hue: #dfaaf0; --tint: #3d2947; }
}

textarea, input, button { padding: 0.5rem 0.9rem; border: 1px solid var(--edge); border-radius: 8px; background: var(--card); color: inherit; font: inherit; }
textarea { display: block; width: 100%; min-height: 5.5rem; max-height: 35vh; resize: vertical; field-sizing: content; }
textarea:focus-visible, input:focus-visible { outline-offset: -1px; }
::placeholder { color: var(--faint); }
[aria-invalid=true] { border-color: var(--bad); outline-color: var(--bad); }
button { cursor: pointer; }
button:hover { filter: brightness(0.94); }
.primary { padding-inline: 1.75rem; border-color: var(--accent); background: var(--accent); color: var(--card); font-weight: 700; }
.controls { display: flex; flex-wrap: wrap; align-items: center; gap: 0.5rem; margin-top: 0.6rem; }
#token { flex: 0 1 14rem; min-width: 0; }
#status { margin-left: auto; }

#result { display: grid; grid-template-columns: minmax(0, 1fr) 21rem; align-items: start; gap: 1rem; margin-top: 1rem; }
#result > .card { margin: 0; }
#result[aria-busy=true] { opacity: 0.5; }
#reading { font: 1.3125rem/1.6 var(--serif); white-space: pre-wrap; }
#reading > div { margin: 0 -0.5rem; padding: 0 0.5rem; }
/* The browser lays out only the blocks in view. Their padding leaves room for outlines. */
#reading > div + div { content-visibility: auto; contain-intrinsic-size: auto 100rem; }
#reading span { white-space: nowrap; }
#reading mark { display: inline-grid; max-width: 95%; margin: 0.2em 0.05em; padding: 0.05em 0.3em; border: 1px solid transparent; border-radius: 6px; background: var(--tint); line-height: 1.25; text-align: center; white-space: pre-wrap; cursor: pointer; scroll-margin: 2rem 0; }
#reading mark::after { content: attr(data-label); color: var(--hue); font: 0.75rem/1.35 var(--sans); }
#reading mark.unsure { border: 1px dashed var(--hue); background: none; }
#reading mark:hover { border: 1px solid var(--hue); }
#reading mark[aria-expanded=true] { background: var(--hue); color: var(--card); }
#reading mark[aria-expanded=true]::after { color: inherit; }
.legend { display: flex; flex-wrap: wrap; gap: 0.4rem 0.6rem; margin: 1rem 0 0; padding-top: 0.75rem; border-top: 1px solid var(--line); font-size: 0.75rem; }
.legend span { padding: 0 0.5em; border: 1px solid transparent; border-radius: 6px; background: var(--tint); color: var(--hue); }
.legend .unsure { border: 1px dashed var(--faint); }

#panel { position: sticky; top: 1rem; max-height: calc(100vh - 2rem); overflow-y: auto; }
#panel.open .hint, #panel:not(.open) #close { display: none; }
#panel .hint { margin: 0; }
#close { float: right; width: 2.75rem; height: 2.75rem; margin: -0.5rem -0.75rem 0 0; padding: 0; border: 0; color: var(--faint); font-size: 1.5rem; }
#senses h2 { margin: 0 0 0.5rem; }
#senses ol { clear: both; margin: 0; padding: 0; list-style: none; }
#senses li { padding: 0.6rem 0; border-top: 1px solid var(--line); font-size: 0.875rem; line-height: 1.4; }
#senses li p { margin: 0.15rem 0; }
#senses .chosen { margin: 0 -0.6rem; padding: 0.6rem; border: 0; border-radius: 8px; background: var(--tint); }
#senses .chosen + li { border: 0; }
#senses .chosen .gloss { font-size: 1rem; }
#senses li:not(.chosen) .gloss { display: inline; margin-right: 0.5em; }
#senses .odds { display: flex; align-items: center; gap: 0.5rem; }
#senses .odds b { min-width: 2.4rem; }
#senses .odds .note { margin-left: auto; }
#senses meter { --accent: var(--hue); }
#senses .chosen meter { --line: var(--card); }
#senses code { display: inline-block; color: var(--faint); font-size: 0.75rem; }

@media (max-width: 50rem) {
  #result { display: block; }
  #reading { font-size: 1.1875rem; }
  #result > #panel { margin-top: 0.75rem; }
  #result > #panel.open { position: fixed; inset: auto 0 0; max-height: 45vh; border-radius: 14px 14px 0 0; box-shadow: 0 -4px 24px #0004; overscroll-behavior: contain; }
  /* The sheet must not hide the chosen word, nor the end of the text. */
  #result:has(.open) { padding-bottom: 45vh; }
  #reading mark { scroll-margin-bottom: calc(45vh + 2rem); }
}
`;
