// Looks an answer up in the table that the build filled. No rule of marking stands here.

const within = (number, spans) => spans.some(([low, high]) => low <= number && number <= high);
const same = (numbers = [], others) => others.every((other, rank) => numbers[rank] === other);

export const EARNED = ["right", "carried"];

// `readings` are those of the whole page. Returns nothing where only Python can tell.
export function lookUp(table, name, readings) {
  if (!table?.lines.length) return undefined;
  const { numbers } = readings[name];
  const line = table.lines.find(
    ({ boxes, after = {} }) =>
      boxes.every((spans, rank) => within(numbers[rank], spans)) &&
      Object.entries(after).every(([earlier, supposed]) => same(readings[earlier].numbers, supposed)),
  );
  return table.verdicts[line?.verdict ?? 0];
}

// For each box, whether it holds what some right answer has there.
export function boxesRight(table, numbers) {
  const lines = table.lines.filter(({ verdict, after }) => !after && EARNED.includes(table.verdicts[verdict].status));
  return numbers.map((number, rank) => lines.some(({ boxes }) => within(number, boxes[rank])));
}

// The earlier answers that this one may follow from, and that are not right. A right one ends the chain.
export const mistakesBefore = (tables, name, readings) =>
  tables[name].inputs.flatMap((earlier) => {
    const status = readings[earlier]?.numbers && lookUp(tables[earlier], earlier, readings)?.status;
    if (status === "right") return [];
    return [...mistakesBefore(tables, earlier, readings), ...(status && status !== "carried" ? [earlier] : [])];
  });
