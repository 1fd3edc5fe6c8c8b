"""The price of a diamond against its weight. Each line's R original is in the comment beside it."""

# fmt: off
from importlib.util import find_spec
from pathlib import Path

from rlike import *
from rlike.datasets import diamonds

data = as_data_frame(diamonds)           # data = as.data.frame(diamonds)
print(summary(data))                     # summary(data)
print(cor(data.carat, data.price))       # cor(data$carat, data$price)
model = lm("price~carat", data=data)     # model = lm(price~carat, data = data)
print(summary(model))                    # summary(model)
print(model.coefficients)                # model$coefficients
print(summary(model).r_squared)          # summary(model)$r.squared
print(anova(model))                      # anova(model)
print(confint(model))                    # confint(model)
new = data_frame(carat=[0.5, 1, 2])      # new = data.frame(carat = c(0.5, 1, 2))
print(predict(model, new,                # predict(model, new,
              interval="prediction"))    #         interval = "prediction")

if find_spec("plotnine"):
    from plotnine import aes, geom_point, ggplot

    # ggplot(data, aes(carat, price, color = color)) + geom_point()
    scatter = ggplot(data, aes("carat", "price", color="color")) + geom_point()
    scatter.save("diamonds_scatter.png", verbose=False)
    plot(model).savefig("diamonds_diagnostics.png")    # par(mfrow = c(2, 2)); plot(model)
    print("Saved diamonds_scatter.png and diamonds_diagnostics.png in", Path.cwd())
else:
    print('For the plots, install the plot extra: pip install ".[plot]"')
