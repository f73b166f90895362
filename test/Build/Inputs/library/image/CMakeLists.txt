add_library(image STATIC image.cu)
add_library(example::image ALIAS image)
target_include_directories(image PUBLIC .)
cuahead_optimize(image ${options} ${PROMISES})
