ARG NODE_IMAGE=node:24-alpine
# "source" builds from this checkout. "prebuilt" takes its dist/, and so needs no package registry.
ARG DIST=source

FROM ${NODE_IMAGE} AS source
WORKDIR /cinnabar
COPY . .
RUN node scripts/setup.mjs && node scripts/bundle.mjs

FROM scratch AS prebuilt
COPY dist /cinnabar/dist

FROM ${DIST} AS built

FROM ${NODE_IMAGE}
COPY --from=built /cinnabar/dist /opt/cinnabar
ENV PATH=/opt/cinnabar/bin:$PATH
RUN mkdir /data && chown node:node /data
USER node
WORKDIR /data
VOLUME /data
EXPOSE 6379
CMD ["redis-server", "--appendonly", "yes"]
