import { resolveLocale } from "./locale";
import { unsupported } from "./options";

/** Of the supported languages only Turkish has rules of its own, for its dotted and dotless i. */
export function toLocaleCase(text: string, locales: unknown, which: "upper" | "lower"): string {
  const turkish = resolveLocale(locales).language === "tr";
  if (which === "upper") return (turkish ? text.replaceAll("i", "İ") : text).toUpperCase();
  if (!turkish) return text.toLowerCase();
  if (/I\p{M}+\u0307/u.test(text))
    throw unsupported("Turkish lower case of an I with several combining marks");
  return text
    .replace(/İ|I\u0307/g, "i")
    .replaceAll("I", "ı")
    .toLowerCase();
}
