/* badge.c - the picture that a product may show for an award. */
#include "report/site/parts.h"

#define LINE_WIDTH 196.0
#define LETTER_WIDTH 0.62 /* of a bold letter in a wide font, to the font's size */

/* A long line is set smaller, so that it fits. */
static void put_line(GString *out, int y, int largest, const char *colour, const char *text)
{
    double letters = 1;

    for (const char *at = text; *at; at = g_utf8_next_char(at))
        letters += g_unichar_iswide(g_utf8_get_char(at)) ? 1.7 : g_ascii_isupper(*at) ? 1.25 : 1;
    markup_printf(out, "<text x=\"120\" y=\"%d\" font-size=\"%d\" fill=\"%s\">", y,
                  MIN(largest, (int)(LINE_WIDTH / LETTER_WIDTH / letters)), colour);
    markup_append(out, text);
    g_string_append(out, "</text>\n");
}

/* The method's highest award is gilded. */
static bool is_highest(const struct showing *showing)
{
    json_object *lacked = member(showing->figures, "lacked");

    return lacked && json_object_object_length(lacked) == 0;
}

void write_badge(struct website *site, const struct showing *showing)
{
    const char *period = showing->review->closing->period;
    const char *trim = is_highest(showing) ? "#f2c14e" : "#9fc4ff";
    GString *out = site_file(site, showing->badge);

    markup_printf(
        out,
        "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 240 240\" width=\"240\" "
        "height=\"240\" role=\"img\" font-family=\"system-ui, sans-serif\" "
        "font-weight=\"700\" text-anchor=\"middle\">\n<title>%s: %s for %s, %s</title>\n"
        "<rect width=\"240\" height=\"240\" rx=\"26\" fill=\"#14284b\"/>\n"
        "<g fill=\"none\" stroke=\"%s\" stroke-width=\"4\" stroke-linejoin=\"round\" "
        "stroke-linecap=\"round\">\n"
        "<rect x=\"8\" y=\"8\" width=\"224\" height=\"224\" rx=\"19\" stroke-width=\"2\"/>\n"
        "<rect x=\"86\" y=\"60\" width=\"68\" height=\"48\" rx=\"7\"/>\n"
        "<path d=\"M92 73l23 21 33-28\"/>\n</g>\n",
        site->title, showing->award, showing->title, period, trim);
    put_line(out, 41, 17, "#fff", site->title);
    put_line(out, 150, 30, trim, showing->award);
    put_line(out, 182, 17, "#fff", showing->title);
    put_line(out, 211, 15, "#b9c7de", period);
    g_string_append(out, "</svg>\n");
}
