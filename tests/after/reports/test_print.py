from rlike import *
from rlike.datasets import cars


def test_one_result_prints_with_other_digits(capsys):
    fit = lm("dist ~ speed", cars)
    print_(summary(fit), digits=3)
    print_(cars.head(1) / 3, 2)
    print_(2 / 3, 2)
    printed = capsys.readouterr().out
    assert "speed          3.932      0.416    9.46  1.5e-12 ***" in printed
    assert printed.endswith("  speed dist\n1   1.3 0.67\n[1] 0.67\n")
    assert str(sigma(fit)) == "[1] 15.37959"
