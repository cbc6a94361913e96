format: 1
slug: stars
title: Stars
blocks:
  - key: only
    stages:
      - key: page
        questions: [{key: liking, kind: stars, text: How good is it?, settings: {stars: 3}}]
