## density
density(faithful$eruptions)
density(cars$dist, bw = 3, kernel = "epan")
density(airquality$Ozone, adjust = 2, from = 0, na.rm = TRUE)
density(diamonds$price, n = 100)$bw

## lowess
lowess(head(cars$speed, 12), head(cars$dist, 12), f = 0.8)

## acf
acf(faithful$waiting, plot = FALSE)
acf(cars$dist, lag.max = 4, type = "covariance", plot = FALSE)
acf(cars$dist, type = "partial", plot = FALSE)

## hist
hist(cars$dist, plot = FALSE)
hist(mtcars$wt, breaks = c(1, 2, 3.44, 6), right = FALSE, plot = FALSE)

## boxplot
boxplot(breaks ~ wool * tension, data = warpbreaks, plot = FALSE)
boxplot(cars$speed, cars$dist, range = 0.5, plot = FALSE)
boxplot(cars$speed, plot = FALSE)

## barplot
barplot(table(mtcars$cyl, mtcars$am), beside = TRUE, plot = FALSE)
barplot(table(mtcars$cyl, mtcars$am), space = 1, plot = FALSE)

## qqnorm
qqnorm(head(cars$dist), plot.it = FALSE)
