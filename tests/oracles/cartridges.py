"""Random cartridges, which reach corners of the TIA, the timer and the processor that games do not."""

import random

READS = (0x01, 0x21, 0x41, 0x61, 0xA1, 0xC1, 0xE1)  # ORA to SBC, as (zp,X).
MODIFIES = (0x06, 0x26, 0x46, 0x66, 0xC6, 0xE6, 0x07, 0x27, 0x47, 0x67, 0xC7, 0xE7)
IMPLIED = bytes.fromhex("0a2a4a6a 1838b8d8f8 88c8cae8 8a98a8aaba ea1a")
IMMEDIATE = bytes.fromhex("a0a2a9a9a9c0e0 0b2b4b6bcbeb 80")
OTHER_ZERO_PAGE = bytes.fromhex("24 a4a6a7 c4e4 84858687 04")


def statement(draw, has_ram):
    """A few instructions. They keep to the RAM below $A0, so that ALE sees no end of the game."""
    byte, ram = draw.randrange(256), draw.randrange(0x80, 0x90)
    tia = draw.choice(
        [1] * (byte % 8 == 0) + [*range(4, 0x15), *range(0x1B, 0x2D), 0x2A]
    )
    index = draw.randrange(16)
    indexed = [0xA2, index, 0xA0, index]
    read, modify = draw.choice(READS), draw.choice(MODIFIES)
    fold = [0x08, 0x45, ram, 0x85, ram, 0x68, 0x65, ram ^ 1, 0x85, ram ^ 1]  # A and P.
    pointer = [0xA9, byte, 0x85, 0x9E, 0xA9, 0xF3, 0x85, 0x9F]
    choices = [
        *[[0xA9, byte, 0x85, tia]] * 8,
        *[[0xA5, ram, 0x85, tia]] * 6,
        [0xA6, ram, 0x86, tia + 0x40],
        [0xA4, ram, 0x8C, tia, 0x01],
        [0xA2, tia, 0x9A, draw.choice([0x08, 0x48]), 0xA2, 0xFF, 0x9A],
        [0x85, 0x02],
        [
            0x85,
            0x02,
            0x85,
            0x2A,
            *[0xEA] * draw.randrange(9),
            0x85,
            draw.randrange(0x10, 0x15),
        ],
        [0xA5, draw.randrange(14) + 16 * draw.randrange(8), *fold],
        [0xA5, draw.randrange(8), *fold, 0x85, 0x2C],
        [draw.choice(IMPLIED), *fold],
        [draw.choice(IMMEDIATE), byte, *fold, 0x86, ram ^ 2],
        [draw.choice(OTHER_ZERO_PAGE), ram, *fold],
        [read + 8, byte, *fold],
        [*indexed, read + draw.choice([4, 0x14]), ram, *fold],
        [
            *indexed,
            read + draw.choice([0xC, 0x18, 0x1C]),
            byte,
            draw.choice([0, 0xF2]),
            *fold,
        ]
        if 0x80 <= byte < 0x90
        else [
            *indexed,
            read + draw.choice([0xC, 0x18, 0x1C]),
            byte | 0xF0,
            0xF2,
            *fold,
        ],
        [*pointer, *indexed, read + 0x10, 0x9E, *fold],
        [*pointer, *indexed, read, 0x9E - index, *fold],
        [*indexed, modify + draw.choice([0, 0x10]), ram, *fold],
        [*indexed, modify + draw.choice([8, 0x18]), ram, 0, *fold],
        [0xA2, index % 6 + 1, 0xCA, draw.choice([0xD0, 0x10]), 0xFD],
        [0xA0, index % 6 + 1, 0x88, draw.choice([0xD0, 0x10]), 0xFD],
        [0x10 + 0x20 * draw.randrange(8), 2, 0xE6, ram],
        [0xA9, index, 0x8D, 0x94 + draw.randrange(3), 0x02],
        [0xAD, 0x80 + draw.randrange(8), 0x02, *fold],
        [
            0xA9,
            index + 1,
            0x8D,
            0x95,
            0x02,
            0xAD,
            0x84,
            0x02,
            draw.choice([0xD0, 0x10]),
            0xFB,
        ],
        [0xA9, index, 0x8D, 0x95, 0x02, 0x2C, 0x85, 0x02, 0x10, 0xFB],
        [0x20, 0xE0, 0xFE],
        [0x00, 0xEA],
    ]
    if has_ram:
        choices.append([0x8D, index, 0xF0, 0xAD, 0x80 + byte % 16, 0xF0, *fold])
    return draw.choice(choices)


def random_cartridge(seed):
    """4K, F8, F6 or F4 by turns, the last two with a Superchip for every other seed."""
    draw = random.Random(seed)
    banks = 1 << seed % 4
    has_ram = banks > 2 and seed % 8 >= 4
    first_hot_spot = {1: 0xE0, 2: 0xF8, 4: 0xF6, 8: 0xF4}[banks]
    start = [
        0xA2,
        0xFF,
        0x9A,
        0xA9,
        2,
        0x85,
        0,
        0x85,
        2,
        0x85,
        2,
        0xA9,
        0,
        0x85,
        0,
        0x85,
        0xA3,
    ]
    start += [0x85, 1, 0xA2, 30, 0x85, 2, 0xCA, 0xD0, 0xFB, 0xE6, 0x80]
    start += [0xA5, 0x80, 0x29, banks - 1, 0xAA, 0xBD, first_hot_spot, 0xFF]
    rom = bytearray()
    for _ in range(banks):
        code = start + [byte for _ in range(330) for byte in statement(draw, has_ram)]
        # Frames differ in length, so that some end within the picture.
        code += [
            0xA5,
            0x81,
            0x29,
            0x3F,
            0xAA,
            0x85,
            2,
            0x85,
            2,
            0xCA,
            0x10,
            0xF9,
            0x4C,
            0,
            0xF1,
        ]
        bank = bytearray(256 if has_ram else draw.randbytes(256)) + bytes(code)
        bank += bytes(draw.randrange(0x40, 0x80) for _ in range(4096 - len(bank)))
        bank[0xEE0:0xEE4] = [0xE6, 0x84, 0x60, 0x40]  # A subroutine, and RTI for BRK.
        bank[0xFFC:] = [0x00, 0xF1, 0xE3, 0xFE]
        rom += bank
    return bytes(rom)
