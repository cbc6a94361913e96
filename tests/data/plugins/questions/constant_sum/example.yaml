format: 1
slug: constant-sum
title: Constant sum
blocks:
  - key: only
    stages:
      - key: page
        questions: [{key: blame, kind: constant_sum, text: Who is to blame?, options: [Writer, Machine, Reader]}]
