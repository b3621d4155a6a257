"""Making the webcam tracker's models: conversion, frontal renders, training and checks."""
