#!/usr/bin/python3
"""Draws a made-up identity card around a portrait. The layouts follow no real card."""

import argparse
import datetime

from PIL import Image, ImageDraw, ImageFont, ImageOps

SIZE = (1400, 882)
PORTRAIT_CORNER = (50, 220)
PORTRAIT_SIZE = (380, 480)
TEXT_LEFT = 500
TEXT_WIDTH = SIZE[0] - TEXT_LEFT - 40
INK = (20, 24, 30)
KINDS = {
    "bi": ("BILHETE DE IDENTIDADE", "N°", (226, 238, 226)),
    "voter_card": ("CARTÃO DE ELEITOR", "Número de Inscrição", (240, 234, 214)),
}


def font(size, face="DejaVuSans"):
    return ImageFont.truetype(f"{face}.ttf", size)


def wrap(text, typeface):
    lines = []
    for word in text.split():
        if lines and typeface.getlength(f"{lines[-1]} {word}") <= TEXT_WIDTH:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return lines


def draw_card(kind, name, birth_date, number, portrait):
    title, number_label, paper = KINDS[kind]
    card = Image.new("RGB", SIZE, paper)
    card.paste(ImageOps.fit(portrait.convert("RGB"), PORTRAIT_SIZE), PORTRAIT_CORNER)
    pen = ImageDraw.Draw(card)
    for text, top in (("REPÚBLICA DE MOÇAMBIQUE", 50), (title, 115)):
        pen.text((SIZE[0] / 2, top), text, INK, font(44, "DejaVuSans-Bold"), anchor="ma")
    top = 215
    for label, value in (
        (number_label, number),
        ("Nome", name.upper()),
        ("Data de Nascimento", f"{birth_date:%d/%m/%Y}"),
        ("Data de Emissão", "15/03/2024"),
    ):
        pen.text((TEXT_LEFT, top), f"{label}:", INK, font(30))
        top += 46
        for line in wrap(value, font(42)):
            pen.text((TEXT_LEFT, top), line, INK, font(42))
            top += 58
        top += 26
    return card


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=KINDS)
    parser.add_argument("name")
    parser.add_argument("birth_date", type=datetime.date.fromisoformat)
    parser.add_argument("number")
    parser.add_argument("portrait", type=Image.open)
    parser.add_argument("out")
    given = parser.parse_args()
    card = draw_card(given.kind, given.name, given.birth_date, given.number, given.portrait)
    card.save(given.out, quality=90)


if __name__ == "__main__":
    main()
