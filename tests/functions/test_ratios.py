"""The three ratios of a division must be on one scale."""

import pytest

import nntool as nn

DIVIDERS = [nn.dividerand, nn.divideblock, nn.divideint]


@pytest.mark.parametrize("divide", DIVIDERS)
@pytest.mark.parametrize(
    "ratios", [(80, 0.15, 0.15), (80, 20, 0.15), (0.7, 15, 15), (0.7, 0.3, 5), (80, 0, 0.15)]
)
def test_mixed_scales_are_refused(divide, ratios):
    with pytest.raises(ValueError, match="one scale"):
        divide(1000, *ratios)


@pytest.mark.parametrize("divide", DIVIDERS)
@pytest.mark.parametrize(
    "ratios", [(70, 15, 15), (0.7, 0.15, 0.15), (99, 0.5, 0.5), (3, 0.5, 0.5), (80, 20, 0)]
)
def test_one_scale_is_relative_to_its_sum(divide, ratios):
    assert list(map(len, divide(1000, *ratios))) == [round(1000 * ratio / sum(ratios)) for ratio in ratios]


def test_a_script_may_set_them_one_at_a_time():
    net, (x, t) = nn.feedforwardnet(2), nn.bodyfat_dataset()
    net.divideParam.trainRatio = 80
    with pytest.raises(ValueError, match="one scale"):
        nn.train(net, x, t)
    net.divideParam.valRatio = 20
    with pytest.warns(UserWarning, match="one scale"):
        nn.crossval(net, x, t, 2)
    net.divideParam.update({"trainRatio": 99, "valRatio": 0.5, "testRatio": 0.5})
    assert len(nn.train(net, x, t).tr.valInd) == 1
    assert not nn.crossval(net, x, t, 2).failures()
