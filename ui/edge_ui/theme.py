"""Colours and type. Every pair of text and background has a contrast of 7 to 1 or more, for sunlight."""

import flet as ft

TOUCH = 48
SETTINGS = ("theme", "text")
FALLBACK_FONT = "DejaVu Sans"
# Okabe and Ito's palette, as in saved charts. Each shows on both themes.
# Green comes last, since on a map of states it would read as "all is well".
SERIES = ("#2b8fd0", "#e69f00", "#cc79a7", "#d55e00", "#56b4e9", "#009e73")
_LARGE_TEXT = 1.25

# Each role's colour in the light theme and in the dark.
COLOURS = {
    "primary": ("#07507d", "#9ed3ff"),
    "on_primary": ("#ffffff", "#00223a"),
    "secondary_container": ("#d6e9f7", "#1d4058"),
    "on_secondary_container": ("#062c45", "#e6f3ff"),
    "tertiary_container": ("#ffedc2", "#4a3500"),
    "on_tertiary_container": ("#402c00", "#ffedc2"),
    "error": ("#9c1414", "#ffb4ab"),
    "error_container": ("#ffe0dc", "#5c1512"),
    "on_error_container": ("#5c0a06", "#ffe0dc"),
    "surface": ("#f1f4f6", "#0e1318"),
    "surface_container": ("#ffffff", "#1a2129"),
    "surface_container_high": ("#ffffff", "#222b34"),
    "on_surface": ("#111a22", "#f2f5f7"),
    "on_surface_variant": ("#3d4a56", "#c3ced8"),
    "outline": ("#5c6975", "#8d9aa6"),
    "outline_variant": ("#ccd4db", "#39444f"),
}


def apply(page: ft.Page, settings: dict[str, str]) -> None:
    scale = _LARGE_TEXT if settings.get("text") == "large" else 1.0
    page.session.store.set("text_scale", scale)
    page.fonts = {FALLBACK_FONT: "DejaVuSans.ttf"}
    page.theme, page.dark_theme = _theme(0, scale), _theme(1, scale)
    modes = {"light": ft.ThemeMode.LIGHT, "dark": ft.ThemeMode.DARK}
    page.theme_mode = modes.get(settings.get("theme", ""), ft.ThemeMode.SYSTEM)


def _theme(dark: int, scale: float) -> ft.Theme:
    def style(size: int, weight: ft.FontWeight = ft.FontWeight.W_400) -> ft.TextStyle:
        ink = COLOURS["on_surface"][dark]
        return ft.TextStyle(
            size * scale,
            weight=weight,
            color=ink,
            letter_spacing=0,
            font_family="Roboto",
            font_family_fallback=[FALLBACK_FONT],
        )

    bold, scheme = ft.FontWeight.W_600, ft.ColorScheme()
    for role, pair in COLOURS.items():
        setattr(scheme, role, pair[dark])
    return ft.Theme(
        color_scheme=scheme,
        scaffold_bgcolor=COLOURS["surface"][dark],
        visual_density=ft.VisualDensity.STANDARD,
        text_theme=ft.TextTheme(
            display_small=style(38, bold),
            headline_small=style(24, bold),
            title_medium=style(18, bold),
            body_large=style(18),
            body_medium=style(16),
            body_small=style(14),
            label_large=style(16, ft.FontWeight.W_500),
        ),
    )
