"""Finding stimuli in a collection: filters, labels, matched sets, context and differences."""
