/** Loops whose checks and slow paths C2 moves to the end of the method, beside uncommon traps. */
public class Loops {
    static final class Node {
        Node next;
        Object value;
        int weight;
    }

    static void copy(Object[] from, Object[] to, int count) {
        for (int i = 0; i < count; i++) {
            to[i] = from[i];
        }
    }

    static int mark(Node[] buckets, Object value) {
        int total = 0;
        for (Node first : buckets) {
            for (Node node = first; node != null; node = node.next) {
                node.value = value;
                total += node.weight / first.weight;
            }
        }
        return total;
    }

    static int link(Node[] nodes, Node[] buckets, int at) {
        Node node = nodes[at];
        node.next = buckets[at % buckets.length];
        buckets[at % buckets.length] = node;
        node.value = nodes;
        return node.weight;
    }

    static void sort(Object[] nodes) {
        for (int i = 1; i < nodes.length; i++) {
            Node node = (Node) nodes[i];
            int j = i;
            while (j > 0 && ((Node) nodes[j - 1]).weight > node.weight) {
                nodes[j] = nodes[j - 1];
                j--;
            }
            nodes[j] = node;
        }
    }

    public static void main(String[] arguments) {
        for (int round = 0; round < 3000; round++) {
            Node[] nodes = new Node[16];
            Node[] buckets = new Node[4];
            for (int i = 0; i < nodes.length; i++) {
                nodes[i] = new Node();
                nodes[i].weight = 1 + (i * 7 + round) % 11;
                link(nodes, buckets, i);
            }
            mark(buckets, nodes);
            copy(nodes, new Object[nodes.length], nodes.length);
            sort(nodes);
        }
    }
}
