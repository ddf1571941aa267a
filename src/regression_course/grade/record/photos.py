"""Makes a heavy picture light enough for a page."""

import io
import warnings

MOST_MEGAPIXELS = 120  # Above a phone's 108. It bounds the memory that a small, crafted file can claim.
LONGEST_SIDE = 2400  # An A4 sheet at 200 dots an inch.


class TooManyPixels(Exception):
    pass


def smaller_jpeg(content: bytes, kind: str) -> bytes:
    """The way up that the camera noted. Raises ValueError if the picture is damaged."""
    from PIL import Image, ImageOps

    try:
        with warnings.catch_warnings(action="ignore"):  # Pillow warns below our own limit.
            picture = Image.open(io.BytesIO(content), formats=[kind])
            if picture.width * picture.height > MOST_MEGAPIXELS * 10**6:
                raise TooManyPixels
            picture.thumbnail((LONGEST_SIDE, LONGEST_SIDE), reducing_gap=1)
            upright = ImageOps.exif_transpose(picture).convert("RGBA")
    except Image.DecompressionBombError as error:
        raise TooManyPixels from error
    except (OSError, SyntaxError, EOFError) as error:
        raise ValueError("it is damaged") from error
    # A tablet's ink is black on a transparent page, which JPEG would make black too.
    page, output = Image.new("RGB", upright.size, "white"), io.BytesIO()
    page.paste(upright, mask=upright)
    page.save(output, "jpeg", quality=85)
    return output.getvalue()
