"""Plots as users write them. CI gives this file to mypy and pyright, and a test runs it."""

import io
from typing import assert_type

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.legend import Legend

from rlike import *
from rlike.datasets import cars, chickwts, lung, mtcars, trees, warpbreaks

fit = lm("mpg ~ wt + hp", data=mtcars)
x, y, counts = cars["speed"], cars["dist"], table(mtcars["am"], mtcars["cyl"])

with par(mfrow=[1, 2], mar=[4, 4, 1, 1], mgp=(2, 1, 0), las=1, cex=0.8, bty="l", pch=19):
    ax = plot("dist ~ speed", data=cars, col=2, pch="+", main=None, xlim=[0, 30], cex_lab=1.2)
    assert_type(ax.get_title(), str)
    text(x, y, labels=y, pos=4, cex=0.6, col="red", font=2, xpd=True)
    text(10, 10, "a", adj=0, srt=45)
    text([10, 20], [5, 5], ["a", "b"], pos=np.array([1, 3]), adj=(0, 1))
    assert_type(legend("topleft", legend=["a"], lty=1, inset=0.05, bty="n", cex=0.8), Legend)
    legend(5, 100, ["a", "b"], fill=["red", 3], inset=[0, 0.1], ncol=2)
    abline(h=[1, 2], v=5, lty="dashed", lwd=2)[0].set_alpha(0.5)
    axis(1, at=[5, 10], labels=["a", "b"], las=2, cex_axis=0.7)
    mtext("a", side=3, line=1, adj=0, cex=1.2)
    title(main="a", xlab="b", cex_main=1, font_main=3)
    lines(lowess(x, y), col="red", lwd=2).set_xlim(0, 30)
    points(x, y, pch=21, bg="gold")
    segments(x, y, y1=0, col="gray")
    arrows(5, 5, 10, 10, length=0.1, angle=90, code=3)
    polygon([5, 10, 15], [0, 50, 0], col=rgb(1, 0, 0, 0.3), border=None)
    rect(5, 0, 10, 50, density=10)
    rug(x, side=3)
    grid(nx=False, col=gray(0.9))
    box(lwd=2)
    curve("2 * x", add=True, n=20).y.sum()
    hist(y, breaks=10, freq=False, col="gray", main=None).figure.savefig(io.BytesIO(), dpi=10)
plt.close("all")

with layout([[1, 2, 3], [4, 5, 6]], widths=[2, 1, 1]):
    hist(y, plot=False).counts.sum()
    boxplot("weight ~ feed", data=chickwts, border="red", notch=False, las=2).ax.set_title("a")
    boxplot(y, plot=False).stats.to_numpy()
    barplot(counts, beside=True, legend_text=True, args_legend=dict(x="top")).ax.set_title("a")
    stripchart("weight ~ feed", chickwts, method="jitter", vertical=True, pch=1)
    matplot(x, cars, type="l", lty=[1, 2], log="x")
    mosaicplot(counts, shade=True, main="a", las=1)
    mosaicplot(counts, color=True, dir=["h", "v"])
    qqnorm(y, pch=19).set_title("a")
    qqline(y, col=2).set_alpha(0.5)
    qqnorm(y, plot_it=False).x.sum()
    qqplot(x, y).ax.set_title("a")
    qqPlot(fit, id=dict(n=3)).ax.set_title("a")
    acf(y, lag_max=5, ci=0.9).ax.set_title("a")
    interaction_plot(warpbreaks["tension"], warpbreaks["wool"], warpbreaks["breaks"], type="b")
    boxcox(fit, lambda_=[-1, 0, 1]).ax.set_title("a")
    plot_bands(fit, x="wt", level=0.9).set_title("a")
    plot(ecdf(y), verticals=True, do_points=False)
    lines(ecdf(x), verticals=True)
    plot(density(y, bw="SJ"), zero_line=False)
    plot(survfit("Surv(time, status) ~ sex", lung), conf_int=True, mark_time=True, col=[1, 2])
    plot(emmeans(lm("breaks ~ wool", warpbreaks), "wool"), horizontal=False)
plt.close("all")

plot(fit, which=1, caption="a", cook_levels=0.5, labels_id=None).axes[0].set_title("a")
plot(fit, 2).savefig(io.BytesIO(), dpi=10)
termplot(fit, terms="wt", se=True, xlabs="a", ylim="free").suptitle("a")
termplot(fit, plot=False)["wt"].head()
avPlots(fit, layout=[1, 2], id=False).suptitle("a")
crPlots(fit, "~ wt", layout=(1, 1), smooth=False).suptitle("a")
pairs(trees[["Girth", "Height"]], smooth=True, lower_panel=None, pch=19).suptitle("a")
pairs(emmeans(lm("breaks ~ tension", warpbreaks), "tension"), adjust="none").head()
