import numpy as np
import pytest

from detectors.text import binarize, calibrate, otsu, route, sauvola, unevenness

INK = np.zeros((96, 192), bool)
INK[40:56, 20:170:10] = INK[40:56, 21:170:10] = True


def page(left, right, ink=0.4):
    ground = np.linspace(left, right, INK.shape[1]) + np.random.default_rng(0).normal(0, 1, INK.shape)
    return (ground * np.where(INK, ink, 1)).astype(np.uint8)


def test_each_ground_goes_to_the_method_that_can_read_it():
    faint, shaded = page(200, 200, ink=0.88), page(60, 240)
    assert (route(faint), route(shaded)) == ("otsu", "sauvola")
    assert np.array_equal(binarize(faint) == 0, INK)
    assert np.array_equal(binarize(shaded) == 0, INK)
    assert not np.array_equal(sauvola(faint) == 0, INK)
    assert not np.array_equal(otsu(shaded) == 0, INK)


def test_ink_does_not_count_as_uneven_ground():
    assert unevenness(page(200, 200, ink=0)) < 1


def test_sauvola_follows_its_formula():
    grey = np.random.default_rng(1).integers(0, 256, (40, 50), np.uint8)
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(grey, 12, mode="reflect"), (25, 25))
    limit = windows.mean(axis=(2, 3)) * (1 + 0.2 * (windows.std(axis=(2, 3)) / 127.5 - 1))
    assert np.array_equal(sauvola(grey) == 255, grey > limit)


def test_calibration_splits_the_gap():
    flat, uneven = [page(200, 200), page(150, 153)], [page(100, 200), page(60, 240)]
    assert calibrate(flat, uneven) == pytest.approx((unevenness(flat[1]) + unevenness(uneven[0])) / 2)


@pytest.mark.parametrize(
    ("flat", "uneven", "why"),
    [
        ([(200, 200), (180, 200)], [(100, 200)], "over ten times the spread"),
        ([(100, 200), (100, 200)], [(200, 200)], "over ten times the spread"),
        ([(200, 200)], [(100, 200)], "at least 2 flat"),
        ([(200, 200), (150, 150)], [], "1 uneven"),
    ],
)
def test_calibration_refuses_classes_that_do_not_stand_apart(flat, uneven, why):
    with pytest.raises(ValueError, match=why):
        calibrate([page(*ends) for ends in flat], [page(*ends) for ends in uneven])


@pytest.mark.parametrize("wrong", [np.zeros((9, 9, 3), np.uint8), np.zeros((9, 9)), np.zeros((0, 9), np.uint8)])
def test_only_grey_pictures_are_taken(wrong):
    with pytest.raises(ValueError, match="8-bit grey"):
        binarize(wrong)
