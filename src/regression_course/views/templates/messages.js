// gettext for a page that holds `script_messages` as JSON, in the element #messages.
const messages = JSON.parse(document.getElementById("messages").textContent);
const plurals = new Intl.PluralRules(document.documentElement.lang);

const filled = (text, values) => text.replace(/\{(\w+)\}/g, (_, name) => values[name]);

export function gettext(message, values = {}) {
  return filled(messages[message], values);
}

export function ngettext(one, many, count, values = {}) {
  const forms = messages[one];
  return filled(forms[plurals.select(count)] ?? forms.other, { count, ...values });
}
