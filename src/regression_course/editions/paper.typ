// A name defined here hides its namesake in formulas, such as `accent`.
#let ink = rgb("#1f4f7f")
#let hairline = 0.5pt + luma(130)

#let words = sys.inputs

#let style(body) = {
  set document(title: words.title)
  set text(lang: words.language.slice(0, 2), size: 10pt)
  set par(justify: true, spacing: 0.85em)
  set page(paper: "a4", margin: (x: 2cm, y: 1.4cm))
  set image(height: 5cm)
  set table(stroke: hairline, inset: (x: 8pt, y: 4.5pt))
  show heading.where(level: 1): it => block(above: 1.8em, below: 0.8em, width: 100%, stroke: (bottom: 1pt + ink),
    inset: (bottom: 5pt), sticky: true, text(14pt, ink, it.body))
  show math.equation: it => {
    show regex("\\d\\.\\d"): digits => digits.text.replace(".", words.decimal)
    it
  }
  show math.frac: math.display
  show heading.where(level: 2): set text(11pt)
  show heading.where(level: 2): set block(above: 1.2em)
  show math.equation.where(block: true): set block(spacing: 0.9em)
  body
}

#let sheet(title, header: "", version: "", aside: "", named: false, body) = {
  let name = (title, version).filter(text => text != "").join(" · ")
  let (start, end) = (label("start " + name), label("end " + name))
  set page(footer: context {
    let before = locate(start).page() - 1
    text(9pt, luma(90))[#name #h(1fr)
      // Leaves come apart.
      #if named and calc.odd(here().page() - before) and here().page() > before + 1 [#words.name #box(width: 6cm, repeat[.]) #h(1em)]
      #(here().page() - before) / #(locate(end).page() - before)]
  })
  [#metadata(none)#start]
  if header != "" { block(below: 1.2em, header) }
  grid(columns: (1fr, auto, auto), column-gutter: 1em, align: horizon,
    par(justify: false, text(18pt, weight: "bold", title)), aside,
    if version != "" { box(stroke: 1pt, inset: (x: 6pt), outset: (y: 6pt), text(12pt, weight: "bold", version)) })
  if named { block(above: if header == "" { 1.3em } else { 2.2em })[#words.name #box(width: 2fr, repeat[.]) #h(1em) #words.number #box(width: 1fr, repeat[.])] }
  body
  [#metadata(none)#end]
}

// A question stays on one page, unless it is nearly as tall as a page.
#let part(body) = block(above: 1.2em, context block(width: 100%, breakable: measure(body, width: 17cm).height > 22cm, body))
#let omitted(body) = block(above: 0.9em, text(9pt, luma(90), style: "italic", body))
#let plot(file) = align(center, image(file))
#let picture(file) = context {
  let size = measure(image(file, height: auto))
  box(image(file, height: auto, width: size.width * calc.min(1, 13cm / size.width, 7cm / size.height)))
}
#let matrix(lines, columns, label) = grid(columns: 2, column-gutter: 0.8em, align: horizon, [#label#words.colon],
  table(columns: (calc.min(1.8cm, 12cm / columns),) * columns, rows: 0.7cm, ..([],) * (lines * columns)))
#let room(steps) = block(width: 100%, height: 0.6cm + steps * 0.3cm, stroke: (dash: "dotted", paint: luma(130), thickness: 0.5pt),
  inset: 4pt, text(8pt, luma(110))[#words.working])
#let rows(length, ..labels) = table(columns: (auto,) + (1fr,) * length, rows: 0.7cm, align: horizon,
  ..labels.pos().map(label => (label,) + ([],) * length).flatten())
#let boxes(..labels) = block(par(justify: false, labels.pos().map(label =>
  box[#label#words.colon #box(width: 3cm, height: 0.75cm, stroke: hairline, baseline: 35%)]).join([#h(1.2em, weak: true) ])))
#let choice(label, ..options) = block(par(justify: false, hanging-indent: 1.5em)[#label#words.colon #h(0.4em)
  #options.pos().map(option => box[#box(width: 8pt, height: 8pt, stroke: hairline) #option]).join([#h(1em, weak: true) ])])
#let lines(count) = block(for _ in range(count) { block(width: 100%, height: 0.68cm, spacing: 0pt, stroke: (bottom: 0.4pt + luma(170))) })
#let worked(answer, points, working) = block(width: 100%, fill: rgb("#eef4f9"), inset: 4.5pt, radius: 2pt, spacing: 3pt,
  breakable: false, {
    show math.equation: set text(top-edge: "bounds", bottom-edge: "bounds")
    grid(columns: (1fr, auto), column-gutter: 1em, row-gutter: 0.65em, answer, text(9pt, ink, points), working)
  })
// Columns of text must not wrap, so a wide one is set smaller.
#let printed(output) = block(width: 100%, inset: (x: 7pt, y: 2pt), above: 0.7em, stroke: (left: 1.5pt + luma(170)),
  breakable: output.split("\n").len() > 40, context {
    let shrink = calc.max(0.7, calc.min(1, 16.3cm / measure(raw(output, block: true)).width))
    text(size: shrink * 1em, raw(output, block: true))
  })
#let credit(body) = block(above: 1.5em, text(9pt, luma(90), body))
#let horizontalrule = line(length: 100%, stroke: hairline)
#let slips(..cells) = block(width: 100%, inset: (left: 1em), above: 3pt, below: 7pt, breakable: false, text(8.5pt, {
  set par(justify: false)
  table(columns: (auto, 1fr), stroke: none, inset: (x: 4pt, y: 2pt), ..cells)
}))
#let new-page = pagebreak(weak: true)

#let booklet(title, body) = {
  show raw.where(block: true, lang: "python"): it => block(width: 100%, inset: 7pt, radius: 2pt, fill: luma(244),
    breakable: false, sticky: true, it)
  show quote.where(block: true): it => block(inset: (x: 8pt, y: 3pt), stroke: (left: 1.5pt + ink), it.body)
  sheet(upper(title.first()) + title.slice(title.first().len()), {
    set par(spacing: 0.95em)
    show list: it => block(breakable: false, it)
    set image(height: 5.6cm)
    body
  })
}
#let reference(body) = {
  set page(columns: 2)
  set text(8.5pt)
  set par(justify: false, spacing: 0.7em)
  show heading.where(level: 2): set text(10pt, ink)
  show math.equation.where(block: true): set block(spacing: 0.7em)
  // A name stays with the formula below it.
  show par: it => block(sticky: true, it)
  body
}
#let contents = block(above: 1.5em, outline(title: none, depth: 1))
