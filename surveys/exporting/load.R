# Loads this bundle in base R:  source("load.R", chdir = TRUE)
# It defines wide, participants, answers, trials and codebook, and with_labels(wide), which has factors.

read_table <- function(name, numbers) {
  # Everything is read as text first, so that the answers NA and 007 stay as they were typed.
  table <- read.csv(name, colClasses = "character", na.strings = character(), encoding = "UTF-8",
                    check.names = FALSE)
  names(table)[1] <- sub("^[^A-Za-z]+", "", names(table)[1], useBytes = TRUE)  # the byte order mark
  # Text that a spreadsheet would run as a formula was written after an apostrophe.
  guarded <- "(*UCP)^'(?!(?:[+-]?[0-9]+(?:\\.[0-9]+)?(?:[eE][+-]?[0-9]+)?)\\z)(?='*(?:[\t\r]|\\s*[=+@\uff1d\uff0b\uff0d\uff20-]))"
  for (column in names(table)) {
    cells <- table[[column]]
    cells[cells == ""] <- NA
    table[[column]] <- if (column %in% numbers) as.numeric(cells) else sub(guarded, "", cells, perl = TRUE)
  }
  table
}

counts <- c("version", "cohort", "pages", "seconds", "bonus", "page_position", "item_position", "trial", "correct",
            "practice")
participant_flags <- c()
trial_flags <- c()
participants <- read_table("participants.csv", c(counts, participant_flags))
answers <- read_table("answers.csv", counts)
trials <- read_table("trials.csv", c(counts, trial_flags))
codebook <- read_table("codebook.csv", c("minimum", "maximum", "step", "required", "reverse_coded"))
text_answers <- c()
wide <- read_table("wide.csv", c("version", setdiff(codebook$name[!is.na(codebook$kind)], text_answers)))

# Columns whose labels differ by version or condition keep their codes. answers$label has what each person saw.
with_labels <- function(table) {
  for (column in intersect(names(table), names(value_labels))) {
    known <- value_labels[[column]]
    table[[column]] <- factor(table[[column]], levels = known$codes, labels = known$labels)
  }
  table
}
